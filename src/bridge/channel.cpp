// The attribute behind the FPGA emulator's keyword `channel`; see builtins/fpga.h.
//
//     channel int c[2];        =>   int HANDLE *constant c[2] = {}, annotated with "channel=4"
//     void f(channel int c);   =>   void f(int HANDLE *c);
#include <clang/AST/Attr.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace
{

constexpr unsigned handleSpace = 7;

// The same arrays, of handles.
QualType handlesFor(ASTContext &context, QualType type, QualType packet)
{
    const ConstantArrayType *array = context.getAsConstantArrayType(type);
    if (!array)
        return context.getPointerType(context.getAddrSpaceQualType(packet, getLangASFromTargetAS(handleSpace)));
    return context.getConstantArrayType(handlesFor(context, array->getElementType(), packet), array->getSize(), nullptr,
                                        ArraySizeModifier::Normal, 0);
}

struct ChannelAttribute final : ParsedAttrInfo {
    ChannelAttribute()
    {
        static constexpr Spelling spellings[] = {{ParsedAttr::AS_GNU, "__weft_channel"}};
        Spellings = spellings;
    }

    AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration, const ParsedAttr &) const override
    {
        ASTContext &context = sema.Context;
        auto *variable = dyn_cast<VarDecl>(declaration);
        const auto *parameter = dyn_cast<ParmVarDecl>(declaration);
        if (!variable || (!parameter && !variable->isFileVarDecl()))
            return refuse(sema, declaration, "a channel must be declared at program scope, or be a parameter");
        if (parameter && parameter->getOriginalType()->isArrayType())
            return refuse(sema, declaration, "an array of channels cannot be a parameter");
        const QualType type = variable->getType();
        const QualType packet = context.getBaseElementType(type).getUnqualifiedType();
        if (type->isIncompleteType() || type->isDependentType() || type->isVariablyModifiedType())
            return refuse(sema, declaration, "the type of a channel must have a known size");

        const QualType handles = handlesFor(context, type, packet);
        if (parameter) {
            variable->setType(handles);
            return AttributeApplied;
        }
        variable->setType(context.getAddrSpaceQualType(handles, LangAS::opencl_constant));
        if (!variable->hasExternalStorage())
            variable->setInit(new (context) ImplicitValueInitExpr(handles));
        const std::string text = "channel=" + std::to_string(context.getTypeSizeInChars(packet).getQuantity());
        variable->addAttr(AnnotateAttr::CreateImplicit(context, text, nullptr, 0, variable->getSourceRange()));
        return AttributeApplied;
    }

    static AttrHandling refuse(Sema &sema, Decl *declaration, const char *cause)
    {
        sema.Diag(declaration->getLocation(), sema.Diags.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << cause;
        declaration->setInvalidDecl();
        return AttributeNotApplied;
    }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it only links itself into a list
const ParsedAttrInfoRegistry::Add<ChannelAttribute> registration("weft_channel", "");

} // namespace
